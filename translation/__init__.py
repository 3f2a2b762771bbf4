import os

# PyTorch 2.13 sends the attention's backward `bmm` on CUDA to Triton, which needs a C compiler at run time.
# It reads this switch once, when it is imported, so it is set before any module here can import it.
os.environ["TORCH_DISABLE_NATIVE_JIT"] = os.environ.get("TORCH_DISABLE_NATIVE_JIT") or "1"
