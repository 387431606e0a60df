"""What one submission may use."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 30
    notebook_seconds: float = 120
    memory_mb: int = 2048
    output_mb: float = 1
    notebook_mb: float = 50
    files: int = 1000
    disk_mb: int = 500
    processes: int = 64
