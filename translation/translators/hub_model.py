"""Generating with an encoder-decoder model. This imports torch, so only a translator at work imports it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
from babel.core import get_global
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils import logging

from core.batches import batched
from core.errors import Refusal
from core.languages import base_language
from translation.engines.neural.devices import choose_device, explaining_memory
from translation.translators.base import Answer, Answers, Source, TranslatorSetup, answer_to
from translation.translators.chat import CUT_OFF
from translation.translators.language_codes import SERBIAN_LATIN, code_for, script_of, unusual_script
from translation.translators.pieces import translate_pieces
from translation.translators.prompts import language_name

MOST_TOKENS = 512  # in and out; Marian has no more positions
BATCH = 16
MEMORY_REMEDY = "Choose a smaller model, or fewer beams."
TOO_LONG = "A sentence is longer than the model can read."


class HubModel:
    def __init__(self, folder: Path, setup: TranslatorSetup) -> None:
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        self.name = f"{setup.model}@{folder.name[:10]}"
        self.device = choose_device({"threads": 0, "device": "auto"})
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if not config.is_encoder_decoder:
                raise Refusal(
                    f"{setup.model} is no translation model. Serve an LLM with Ollama, vLLM or llama.cpp, "
                    "and connect to that."
                )
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            with explaining_memory(MEMORY_REMEDY):
                model = AutoModelForSeq2SeqLM.from_pretrained(folder, trust_remote_code=False)
                self.model = model.to(self.device).eval()
        except (OSError, ValueError, ImportError) as error:
            raise Refusal(
                f"{setup.model} could not be loaded: {str(error).strip().splitlines()[0]}"
            ) from None
        self.options: dict[str, Any] = {"do_sample": False, "max_length": MOST_TOKENS}
        if setup.settings["beams"]:
            self.options["num_beams"] = setup.settings["beams"]
        self.prefix = f"{setup.settings['prefix'].strip()} " if setup.settings["prefix"] else ""
        self._set_languages(config, setup)

    def _set_languages(self, config: Any, setup: TranslatorSetup) -> None:
        """Each family is told in its own way. One that was not told would write another language."""
        source, target = base_language(setup.source_language), base_language(setup.target_language)
        tokenizer = self.tokenizer
        unfit = Refusal(
            f"{setup.model} does not translate {language_name(source)} into {language_name(target)}."
        )
        if hasattr(tokenizer, "src_lang"):  # M2M100, NLLB, mBART
            codes = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.get_added_vocab()
            source_code, target_code = (
                language_token(tag, codes) for tag in (setup.source_language, setup.target_language)
            )
            if not (source_code and target_code):
                raise unfit
            script = unusual_script(setup.target_language)
            if script not in ("", SERBIAN_LATIN) and not target_code.lower().endswith(script_of(script)):
                raise Refusal(f"{setup.model} does not write {language_name(setup.target_language)}.")
            tokenizer.src_lang, self.options["forced_bos_token_id"] = source_code, codes[target_code]
        elif self.prefix:
            return
        elif config.model_type == "marian":
            if getattr(tokenizer, "supported_language_codes", None):
                known = ", ".join(tokenizer.supported_language_codes[:12])
                raise Refusal(f"{setup.model} writes several languages. Give it a prefix, such as {known}.")
            pair = [getattr(tokenizer, side, None) or "" for side in ("source_lang", "target_lang")]
            # Longer codes name groups of languages, or have three letters where ours have two.
            sides = zip(pair, (source, target), strict=True)
            if any(len(own) == 2 and code_for(own, {}) != code_for(ours, {}) for own, ours in sides):
                raise unfit
        elif f"<2{target}>" in tokenizer.get_vocab():  # MADLAD
            self.prefix = f"<2{target}> "
        elif "t5" in config.model_type:
            self.prefix = f"translate {language_name(source)} to {language_name(target)}: "
            tasks = getattr(config, "task_specific_params", None)
            if tasks and f"translation_{source}_to_{target}" not in tasks:
                raise unfit

    def translate(self, sources: Sequence[Source]) -> Answers:
        with explaining_memory(MEMORY_REMEDY):
            answers = translate_pieces(sources, self._translate)
        return Answers(answers, {"characters": sum(len(source.text) for source in sources)}, self.name)

    def _translate(self, pieces: Sequence[Source]) -> list[Answer]:
        """A piece whose translation might not fit goes sentence by sentence."""
        split = [
            re.split(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)", piece.text)
            if self._length(piece.text) > MOST_TOKENS // 2
            else [piece.text]
            for piece in pieces
        ]
        texts = dict.fromkeys(text for own in split for text in own)
        answers = {text: Answer(problem=TOO_LONG) for text in texts if self._length(text) > MOST_TOKENS}
        for batch in batched(sorted((text for text in texts if text not in answers), key=len), BATCH):
            answers.update(zip(batch, self._generate(batch), strict=True))
        joined = []
        for own in split:
            failed = [answers[text] for text in own if answers[text].problem]
            joined.append(failed[0] if failed else Answer(" ".join(answers[text].text for text in own)))
        return joined

    def _length(self, text: str) -> int:
        return len(self.tokenizer(self.prefix + text).input_ids)

    @torch.inference_mode()
    def _generate(self, texts: Sequence[str]) -> list[Answer]:
        inputs = self.tokenizer([self.prefix + text for text in texts], return_tensors="pt", padding=True)
        rows = self.model.generate(**inputs.to(self.device), **self.options).tolist()
        # Some models start with the end token, and some are forced to write it at the limit.
        return [
            Answer(problem=CUT_OFF)
            if self.tokenizer.eos_token_id not in row[1 : MOST_TOKENS - 1]
            else answer_to(Source(text), self.tokenizer.decode(row, skip_special_tokens=True))
            for text, row in zip(texts, rows, strict=True)
        ]


def language_token(tag: str, codes: Iterable[str]) -> str | None:
    """Of a model's codes, such as `de`, `de_DE` or `deu_Latn`, the one for a language tag."""

    language, aliases = base_language(tag), get_global("language_aliases")
    own = [code for code in codes if language in (base_language(code), aliases.get(base_language(code)))]
    script = script_of(tag).title()
    return next((code for code in own if code.endswith(f"_{script}")), min(own, default=None))
