version: str
note: str
gpu_platform: str
cuda_note: str | None

def gpu_count() -> int: ...
def matmul(a: object, b: object, out: object, rows: int, inner: int, columns: int, gpu: int, /) -> None: ...
