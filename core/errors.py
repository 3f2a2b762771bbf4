class Refusal(Exception):
    """Input or an action that cannot be accepted.

    The message is for the user: it names the fault, its cause and the remedy. Commands print it, pages show
    it, the API returns it, and a job that raises it fails with it.
    """


class FinalRefusal(Refusal):
    """Its cause is in the data or the settings, not in the machine, so trying again would not help."""
