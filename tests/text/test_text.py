import random

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from keras_zhparse.parsing.paragraphs import join_lines
from keras_zhparse.text.dictionary import EMPTY
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.text.limits import SENTENCE_LIMIT
from tests.text.support import gaps, reader, sentences
from tests.treebank.support import seeded


@pytest.mark.parametrize(
    "marked",
    [
        *(
            f"他说：{a}走吧。{b}‖我们走了。"
            for a, b in ["“”", "‘’", "「」", "『』", "（）", "【】", '""', "«»"]
        ),
        "他问：“她说‘好！’”‖没人回答。",
        '好。‖"走吧！"‖他说。',
        "真的吗？！‖太好了！！！‖好?‖好",
        "他买了梨、桃……还有杏。‖等等……。‖完了",
        "等一下...我来了.‖你先走.‖打开说明.txt吧",
        "1.水温是37.5度。‖2. 加酵母。‖三.静置",
        "一.先烧水",
        "新歌《晚安。》发行了。‖《评〈早。〉一文。》也是。‖《没关。‖好",
        "It's rock'n'roll！‖他说：'走吧。'‖好",
        "他说：“门没锁。‖灯也没关。‖我们回去吧。",
        "（注意：门没锁。‖灯也没关。",
        "我读了《你好！明天》这本书。‖他（真的吗？）来了。",
        "他喊着“等等！”跑了出来。‖“好！”，他说。",
        "见www.example.org/a?b=1!c吧。‖好",
        "约翰．史密斯来了。\u0301‖好",
        "安娜.彼得森来了.‖阿卜杜拉.西迪和邁克爾．喬丹也来了．‖约翰．F．肯尼迪和J．K．罗琳没来",
        "重复了三次．‖结果一致．‖已知x＝3．‖且y = 2．‖z=1.5．‖交于点A．‖（2）求y．‖涨了12．5%．‖好",
        "1．总则．‖２．１．范围：A．甲 B．乙\n‖12．附则",
        "(3).醒发。‖（四）．烤。‖a).切\n‖第三章.第12条.安全\n‖步骤一.烧水(要开).‖好",
        "判断a!=b和x !== y或a?b?c:d及o?.p??q吗?‖用!=和println!(x)及`?`或<?php写 a ? b : c 吧",
        "打开https://example.com/向量?a=1&b=2看看!‖见![图](a.png)吧",
        "好吗?‖OK!‖我来了!!‖iPhone呢?‖Hi!‖How are you?‖ fine",
        "**注意。**‖门没锁。‖**快走！**‖好",
        "It works well.‖ Mr. Li isn't here.",
        "第一行\n‖第二行\r\n‖第三行\u2028‖第四行",
    ],
)
def test_sentence_ends(marked):
    expected = ["".join(each.split()) for each in marked.split("‖")]
    assert sentences(marked.replace("‖", "")) == expected


def test_a_long_run_is_cut_at_its_best_mark():
    text = "甲" * 100 + "；" + "乙" * 200 + "，" + "丙" * 250 + "、" + "丁" * 700
    assert list(map(len, sentences(text))) == [101, 201, 251, SENTENCE_LIMIT, 200]
    assert list(map(len, sentences("甲" * 498 + "word" + "乙"))) == [498, 5]
    assert list(map(len, sentences("甲" * SENTENCE_LIMIT))) == [SENTENCE_LIMIT]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("甲 乙\0丙\u200b丁\ufeff戊", "甲|乙|丙|丁|戊"),
        ("用Café和ＬＥＤ灯", "用^Café^和^ＬＥＤ^灯"),
        ("共1,234.5或１，０００．５元", "共^1,234.5^或^１，０００．５^元"),
        ("到2030，40人", "到^2030^，^40^人"),
        ("见(http://a.example/x_(y))好", "见|(|http://a.example/x_(y)|)|好"),
        ("写给li.si+a@b.example.吧", "写^给|li.si+a@b.example|.^吧"),
        ("见http://a.example\u0301好", "见|http://a.example\u0301^好"),
        ("🇨🇳🇸🇬葛\U000e0100 \u0301", "🇨🇳|🇸🇬|葛\U000e0100|\u0301"),
        ("（3）乙【注】“好”", "（|3|）|乙|【|注|】|“|好|”"),
        ("乐🎂🎂祝👍🏽👨‍👩‍👧了❤️第11️⃣名", "乐|🎂|🎂|祝|👍🏽|👨‍👩‍👧|了|❤️|第^1|1️⃣|名"),
        ("甲→乙★a+b=c①条￥5※注", "甲|→|乙|★|a|+|b|=|c|①|条|￥|5|※|注"),
        ("涨3.5%到-25℃和9㎡的#话题#", "涨^3.5^%|到|-25^℃|和|9^㎡|的|#|话^题|#"),
        ("是AT&T和isn’t或‘ok’", "是|AT^&^T|和^isn^’^t^或|‘|ok|’"),
        ("⼈民", "⼈^民"),  # a radical, as text from PDFs has, is no symbol
        ("你……你——他...好--了", "你|……|你|——|他|...|好|--|了"),
        ("是BCD452WKQ和５Ｇ或PM2.5的", "是|BCD452WKQ|和|５Ｇ|或|PM2.5|的"),
        ("的F-16A飞200km了", "的|F^-^16A|飞^200^km^了"),
        *(
            (f"在{date}到", f"在|{date}|到")
            for date in [
                *["2027-01-15", "2027/1/5", "2027.01.15", "15/01/2027", "２０２７－０１－１５"],
                *["2027-01", "01-15", "12/25", "8:05", "23：59：07", "2027-01-15T08:30:00Z"],
            ]
        ),
        ("余-86元，(−1.5)和x=-3", "余^-86^元^，|(|−1.5|)|和^x|=|-3"),
        ("-5到-3或-1", "-5^到^-3^或^-1"),
        ("5日气温-2度", "5^日^气^温^-2^度"),
        ("1年-2年3小时-4块-5块", "1^年^-^2^年^3^小^时^-^4^块^-^5^块"),
        ("若a!=b", "若^a|!=|b"),
        ("3−2会-9:00", "3|−|2^会|-|9:00"),
        (
            "币叁万陆仟伍佰元和伍拾元或壹佰零陸萬股",
            "币|叁万陆仟伍佰|元^和|伍拾|元^或|壹佰零陸萬|股",
        ),
        ("谢@tom_lee的max_len2和__init__或a_1.5", "谢|@^tom_lee|的|max_len2|和|__init__|或|a_1.5"),
        ("于____年138****5678号", "于|____|年|138****5678|号"),
        ("少**8GB**和**bold**或*a*", "少|**|8GB|**|和|**|bold|**|或|*|a|*"),
        ("说감사합니다和спасибо或αβ线ソニー的", "说|감사합니다|和|спасибо|或^αβ^线^ソニー^的"),
        ("见example.com/a?b=1吧", "见|example.com/a?b=1|吧"),
        *((text, "^".join(text)) for text in ["陆陆续续", "大陆万科", "队伍参加", "收拾两件"]),
        ("9:00-18:00开", "9:00|-|18:00|开"),
        ("约2-3年1997-98季1/2/3号", "约^2^-^3^年^1997^-^98^季^1^/^2^/^3^号"),
        ("之六点八和三十七點零五度", "之^六点八^和^三十七點零五^度"),
        ("是三点一四和一点一米", "是^三点一四^和^一点一^米"),
        *(
            (text, "^".join(text))
            for text in ["三点到五点半", "三点五十分", "八点一起走", "一点一点", "这一点三人都懂"]
        ),
    ],
)
def test_constraints(text, expected):
    assert gaps(text) == expected


def test_given_words_outrank_all_but_spacing():
    assert gaps("见http://a.example 1 2 好。走", segmented=True) == "见http://a.example|1|2|好。走"


@seeded
@given(st.text("甲a\u0301\u200d\ufe0f🏽👩🇨🇳\u1100\u1161\u11a8가क\u094d\u093f\u0600。", min_size=1))
def test_no_cut_falls_inside_a_grapheme_cluster(text):
    pieces = regex.split(r"[|^]", gaps(text))
    cuts = {len("".join(pieces[:count])) for count in range(1, len(pieces) + 1)}
    assert cuts <= {match.end() for match in regex.finditer(r"\X", text)}


def test_no_rule_reaches_into_another_row():
    draw = random.Random(0)
    pieces = [*"陆陆万拾元好第三章1aA.．-?!=`( )_*年克斯", "**"]
    rows = ["".join(draw.choices(pieces, k=draw.randint(0, 5))) for _ in range(300)]
    rows += ["陆陆", "陆陆", ".3．好"]
    together = reader()(rows, False, EMPTY)
    alone = [reader()([row], False, EMPTY) for row in rows]
    for name in ("folded", "gaps", "ends_sentence"):
        expected = np.concatenate([getattr(each, name) for each in alone])
        np.testing.assert_array_equal(getattr(together, name), expected)


def test_folding_keeps_each_character_in_its_place():
    assert fold_strings(["ＡＢc１圖書，㎡ß…\u00ad"]) == ["abc1图书,㎡ß…\u00ad"]


def test_hard_wrapped_lines_join():
    lines = ["\u3000\u3000今天下", "雨，用 New ", "York 伞。", "\u3000\u3000第二段", "", "", "三"]
    assert list(join_lines(lines)) == ["今天下雨，用 New York 伞。", "第二段", "三"]
