from translation.models.systems import Output, Run, System

__all__ = ["Output", "Run", "System"]
