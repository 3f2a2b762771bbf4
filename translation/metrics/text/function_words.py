"""Meteor's function words: a model-written list of each language's commonest closed-class words.

Meteor's own lists are the most frequent words of a news corpus, so scores differ slightly from the program's.
Other languages need none, since their parameters weigh all words alike.
"""

PUNCTUATION = """. , : ; ! ? ( ) [ ] " ' - – — / & „ “ ” ‘ ’ « » …"""

# Determiners, pronouns, prepositions, conjunctions, auxiliaries and particles, in that order.
ENGLISH = """
    a an the this that these those some any all each no other such more most
    i me my we us our you your he him his she her it its they them their who which what there
    about after as at before between by for from in into of off on out over to under up with
    and or but if so than when while because
    am is are was were be been being has have had do does did can could will would may should
    not also only 's n't
"""
GERMAN = """
    der die das den dem des ein eine einen einem einer eines diese dieser dieses alle kein keine
    ich du er sie es wir ihr man sich mir mich uns ihm ihn ihnen seine seiner ihre ihrer was
    an auf aus bei bis durch für gegen in mit nach ohne über um unter von vor zu am beim im ins vom zum zur
    und oder aber dass daß wenn weil als wie ob
    ist sind war waren sein hat haben hatte wird werden wurde wurden kann können muss soll
    nicht auch nur noch so
"""

FUNCTION_WORDS = {
    "en": frozenset(f"{ENGLISH} {PUNCTUATION}".split()),
    "de": frozenset(f"{GERMAN} {PUNCTUATION}".split()),
}
