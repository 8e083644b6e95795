import sys

from .tasks import serve

if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
