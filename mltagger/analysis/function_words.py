"""The words that hold a phrase together, and are none by themselves."""

import re
from collections import Counter
from typing import NamedTuple

# For each language: negations | words that may belong to a phrase, as in `on hold` | the rest.
# Modal verbs and particles are not here, since `may` and `shut up` are what some labels rest on.
_LANGUAGES = {
    "English": """not no never cannot without nor don't doesn't didn't can't won't isn't aren't
        wasn't weren't haven't hasn't hadn't couldn't wouldn't shouldn't ain't dont cant didnt
        | on in at by you | a an the this that these those my your his her its our their i me we us
        he him she it they them u ur im is am are was were be been being has have had do does did
        will and or but if so as than then of to for with from into about there here who whom which
        what when where how some any such each very too also just really w amp""",
    "German": """nicht kein keine keinen keiner nie ohne | am im zu auf in | der die das den dem des
        ein eine einen einem einer eines mein meine meinen meinem dein sein seine ihr ihre unser ich
        du er sie es wir mich mir uns sich ist sind war waren bin hat habe haben hatte wird wurde
        wurden und oder aber dass wenn als wie so mit von vom für an aus bei nach um zum zur auch
        sehr noch nur schon""",
    "French": """pas non jamais sans aucun aucune | en à | le la les un une des du de d l au aux ce
        cet cette ces mon ma mes ton ta son sa ses notre votre vos leur je j tu il elle on nous vous
        ils elles me se ne y est c sont suis était été a ai ont avez et ou mais que qu qui si dans
        sur pour par avec très""",
    "Spanish": """no nunca sin ni | en | el la los las un una unos unas lo al del este esta ese esa
        mi mis tu su sus yo me te se le les nos es son fue era está están ha he han y e o pero que
        si como a de por para con muy ya""",
    "Portuguese": """não nunca sem nem | em | o a os as um uma ao do da dos das no na nos nas este
        esta esse essa meu minha seu sua eu me se ele ela é são foi era está tem e ou mas que como
        de por para com muito já""",
    "Italian": """non mai senza | in | il lo la i gli le un uno una del della dei al alla nel nella
        questo questa mio mia suo sua io mi ti si ci è sono era ha ho hanno e o ma che se come di a
        da su per con molto""",
    "Dutch": """niet geen nooit zonder | in op te | de het een dit dat deze die mijn je jouw zijn
        haar ons ik jij hij ze we wij me er is ben was waren heb heeft hebben wordt en of maar als
        dan van voor met aan bij om naar ook heel""",
    "Russian": """не нет никогда без ни | в на | и а но или что как это этот эта то я ты он она мы
        вы они мне меня нам мой моя мои его её их был была было были с со к по за из у о от до для
        же бы очень уже""",
    "Chinese": """不 没 沒 无 無 | | 的 了 是 我 你 他 她 它 们 們 这 這 那 很 也 和 在 吗 嗎 吧 呢
        啊 把 被""",
    "Japanese": "| | の は を が に と も へ",
}
_COVERED = 0.12  # The share of a text's words that its own language's list has, at the least.
_FURTHER = 0.04  # What the list of a second language must add.
_COMMON, _SHORT = 0.004, 4
_LETTER_BY_LETTER = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Thai and its like


class FunctionWords(NamedTuple):
    """`words` includes the other two."""

    words: frozenset[str]
    negations: frozenset[str]
    binding: frozenset[str]

    def has(self, word: str) -> bool:
        """Numbers count too, and so do `it's` and `c'est`."""
        if word in self.words:
            return True
        if "'" in word:
            before, _, after = word.partition("'")
            return before in self.words and (len(before) > 1 or len(after) < 3 or self.has(after))
        return word[:1].isdigit() and not any(map(str.isalpha, word))


def function_words(counts: Counter[str], flagged: Counter[str]) -> FunctionWords:
    """Those of the languages that the counted words are in.

    For a language that has no list, they are the words that are short, common and seldom flagged.
    """
    lists = [[set(part.split()) for part in text.split("|")] for text in _LANGUAGES.values()]
    words: set[str] = set()
    negations: set[str] = set()
    binding: set[str] = set()
    total = counts.total()

    def gain(parts: list[set[str]]) -> int:
        return sum(counts[word] for word in set().union(*parts) - words)

    while gain(best := max(lists, key=gain)) > _FURTHER * total:
        words.update(*best)
        negations |= best[0]
        binding |= best[1]
    if sum(counts[word] for word in words) < _COVERED * total:
        words.update(
            word
            for word, count in counts.items()
            if count >= max(5, _COMMON * total, 4 * flagged[word])
            and len(word) <= _SHORT
            and not _LETTER_BY_LETTER.match(word)
        )
    return FunctionWords(frozenset(words), frozenset(negations), frozenset(binding))
