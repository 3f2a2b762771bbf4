"""A real LLM on loopback: llama.cpp's server, with SmolLM2. Its German is nonsense."""

import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest
import requests

from tests.servers import free_port, wait_for

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 2048


class LlamaServer(NamedTuple):
    """It enforces schemas and its key, and speaks Anthropic's format too. Set `max_tokens`, or it rambles."""

    root: str  # the address of an `anthropic` connection
    address: str  # of an `openai` one
    key: str = "llama-key-7c1d9e"
    model: str = "smollm2"


def write_gguf(path):
    import gguf
    import numpy as np
    from huggingface_hub import hf_hub_download
    from safetensors import deserialize

    def read(name):
        with open(hf_hub_download(REPOSITORY, name), "rb") as file:  # noqa: PTH123
            return file.read()

    config, tokenizer = json.loads(read("config.json")), json.loads(read("tokenizer.json"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary, special = tokenizer["model"]["vocab"], {one["content"] for one in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if one in special else gguf.TokenType.NORMAL for one in tokens]
    )
    writer.add_token_merges(
        [one if isinstance(one, str) else " ".join(one) for one in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(json.loads(read("tokenizer_config.json"))["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in deserialize(read("model.safetensors")):
        # bfloat16 is the upper half of a float32.
        weights = (
            (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(tensor["shape"])
        )
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where transformers rotates a head's two halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(
            names.get_name(name, [".weight"]), weights.astype("<f2") if weights.ndim > 1 else weights
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory):
    program = shutil.which("llama-server", path=f"{sys.prefix}/llama.cpp/bin{os.pathsep}{os.environ['PATH']}")
    if not program:
        pytest.skip("no llama-server: install llama.cpp, as .ci/run does")
    pytest.importorskip("huggingface_hub")
    weights, port = tmp_path_factory.mktemp("llama") / "model.gguf", free_port()
    write_gguf(weights)
    server = LlamaServer(f"http://127.0.0.1:{port}", f"http://127.0.0.1:{port}/v1")
    options = (
        f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --parallel 1 --threads 1 --temp 0 --no-warmup"
    )
    command = [
        program,
        "--model",
        weights,
        "--alias",
        server.model,
        "--api-key",
        server.key,
        *options.split(),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:

        def ready():
            assert process.poll() is None, "llama-server stopped"
            try:
                return requests.get(f"{server.root}/health", timeout=10).ok
            except requests.ConnectionError:
                return False

        try:
            wait_for(ready)
            yield server
        finally:
            process.kill()
            weights.unlink()
