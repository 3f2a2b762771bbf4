"""JoeyNMT's half of benchmarks.nmt_speed. It runs in JoeyNMT's own environment, and prints JSON."""

import json
import sys
import time

import torch
from joeynmt.config import parse_global_args, set_validation_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager

torch.set_num_threads(1)
settings = parse_global_args(json.load(sys.stdin))
model, train, dev, test = prepare(settings, rank=0, mode="train")
machine = {"device": settings.device, "n_gpu": 0, "rank": 0, "autocast": settings.autocast}
manager = TrainManager(
    model=model,
    model_dir=settings.model_dir,
    train_args=settings.train,
    dev_args=set_validation_args(settings.test),
    **machine,
)
started = time.process_time()
manager.train_and_validate(train, dev)
trained = time.process_time()
outputs = predict(model, test, args=settings.test, **machine)[2]
measured = {
    "weights": sum(weight.numel() for weight in model.parameters()),
    "training": trained - started,
    "translation": time.process_time() - trained,
    "outputs": outputs,
}
print(json.dumps(measured))
