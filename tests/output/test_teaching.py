from mltagger.analysis.teaching import teaching_order


def order(model, *texts):
    return [texts[i] for i in teaching_order(list(model.tag(map(model.tokeniser, texts))))]


def test_doubtful_words_come_before_sure_ones_and_copies_last(word_list):
    texts = "", "it rains", "it may", "it seems", "It  seems"
    assert order(word_list("hedges"), *texts) == ["it seems", "it may", "it rains", "It  seems", ""]


def test_a_word_that_has_been_corrected_gives_way_to_another(word_list):
    model = word_list("hedges")
    model.words = {"seems": ("C", 0.55), "likely": ("C", 0.6)}
    texts = [f"{word} {n}" for word in ("seems", "likely") for n in range(10)]
    assert {text.split()[0] for text in order(model, *texts)[:2]} == {"seems", "likely"}
