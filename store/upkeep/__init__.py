"""What backups save, and the trained files that every host needs."""
