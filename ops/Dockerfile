# From the repository's root: docker build --file ops/Dockerfile --tag folioline .
FROM python:3.15-slim-trixie AS build
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/folioline/bin:$PATH
WORKDIR /source
COPY constraints.txt .
# PyPI's torch brings several gigabytes of CUDA. For a GPU, pass --build-arg TORCH_INDEX=https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/folioline \
    && pip install --no-deps --constraint constraints.txt --index-url "$TORCH_INDEX" torch
COPY . .
RUN pip install --constraint constraints.txt .

FROM python:3.15-slim-trixie
ARG TESSERACT="tesseract-ocr tesseract-ocr-deu tesseract-ocr-fra tesseract-ocr-frk tesseract-ocr-script-frak"
RUN apt-get update \
    && apt-get install --yes --no-install-recommends $TESSERACT \
    && rm -r /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/folioline folioline
COPY --from=build /opt/folioline /opt/folioline
# HOME and USER are set for those who run it under their own user id, which the image does not know.
ENV PATH=/opt/folioline/bin:$PATH FOLIOLINE_HOME=/var/lib/folioline HOME=/var/lib/folioline USER=folioline
USER 10001
WORKDIR /var/lib/folioline
VOLUME /var/lib/folioline
ENTRYPOINT ["folioline"]
CMD ["run"]
