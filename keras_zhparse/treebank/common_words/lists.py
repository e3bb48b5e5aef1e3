"""The closed lists behind the rules, in simplified script."""

import re

_CHINESE = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+")
# Only the characters that the rules ask about.
_SIMPLIFIED = str.maketrans(
    "兩個箇為爲麼鄉瞭於僅們夥會傳兒剋黨關軍決準幾則剛區卻廠廳壓縣隻檯臺颱號衕後嗎聽週團糰園圍"
    "國圓場壞塊處夠獎宮傢寬對將侷屆屬崗島嶺峽幫乾幹榦並併倖莊廟張強噹當總戶纔執報敵數斷無舊時"
    "機殺條來盃極槍橋樓歡氣溝沒淺濃湧灣滿灘熱愛貓著禮種稱類紅純線組終經絕罷勝緻捨節營規論該詳"
    "語說謂穀貫貴輕較輛達過還這遠裏裡錯鎮鎊長門閣隊陸隨難項顧頗顆館鮮黃",
    "两个个为为么乡了于仅们伙会传儿克党关军决准几则刚区却厂厅压县只台台台号同后吗听周团团园围"
    "国圆场坏块处够奖宫家宽对将局届属岗岛岭峡帮干干干并并幸庄庙张强当当总户才执报敌数断无旧时"
    "机杀条来杯极枪桥楼欢气沟没浅浓涌湾满滩热爱猫着礼种称类红纯线组终经绝罢胜致舍节营规论该详"
    "语说谓谷贯贵轻较辆达过还这远里里错镇镑长门阁队陆随难项顾颇颗馆鲜黄",
)


def simplified(text: str) -> str:
    return text.translate(_SIMPLIFIED)


def is_chinese(text: str) -> bool:
    return _CHINESE.fullmatch(text) is not None


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DEGREE_ADVERBS = frozenset("很最更较太极颇挺越")
PLAIN_ADVERBS = frozenset("只仅刚已再仍均皆曾正早略")
# GSD tags these SCONJ, and attaches them as `mark`.
LINKING_ADVERBS = frozenset("也都就还又才便却则亦即并而且")
# After an adverb these make no new word, as 读 does in 就读.
LIGHT_VERBS = _words(
    "是 为 有 非 无 会 能 要 想 到 算 用 受 知 称 爱 死 去 来 说 看 没有 可以 可能 知道 喜欢"
)
FREE_ADJECTIVES = frozenset("好坏大小多少高低长短远近快慢早晚久难贵冷热深强纯红忙够差新")
DETERMINERS = frozenset("这那哪每各某此该")
CLASSIFIERS = frozenset("个种类次位项条段件张本家所座片批组集枚户只台辆份场部名届颗块套秒周")

NEVER_CUT = _words(
    """
    不过 不错 不同 不用 不少 不断 不满 不仅 不等 不足 不得 不但 不幸 不惜 不再 不管 不如 不论
    不停 不乏 不符 不顾 不和 不料 不服 不敬 不舍 不克 不行 不准 不宜 不禁 不止 不已 不久 不安
    不到 不堪 不屑 不妨 不必 不朽 不道 不绝 不敌 不畏 不详
    没有 没收 没落 没错 没事 没用 未能 未免 未婚 未知
    很多 很是 最后 最近 最终 最初 最佳 最新 最最 太平 极端 极度 极致 极限 挺拔 挺直 挺身
    也好 就算 就要 只要 只好 已知 并称 并用 才能 再来 各个 各位
    通过 超过 经过 透过 度过 渡过 穿过 越过 路过 错过 难过 掠过 跨过 跳过 放过 胜过 莫过 改过
    为了 除了 罢了 算了 明了 沿着 随着 接着 本着 身着 附着 穿着 执着 睡着 意味着
    """
)

# Adjectives that GSD tags as prefixes, and the words in which they are bound all the same.
FREE_PREFIXES = frozenset("大小新旧老古前原高低长短远近强好快宽热冷暖深浅浓轻重笨鲜同本")
SET_NOUNS = _words(
    """
    大部分 大部份 大多数 大规模 大幅度 大自然 大熊猫 大黄蜂 大本营 大满贯 大法官 大主教 大将军
    大都会 大革命 大爆炸 大公国 大富翁 大屠杀 大提琴 小时候 小行星 小伙儿 小伙子 小朋友 小人物
    小提琴 新干线 新大陆 新石器 旧石器 老字号 老百姓 古生物 高血压 高气压 低气压 长方形 重机枪
    """
)
SET_ADVERBS = _words("为什么 正在 不再 总是 至今 基本上 不得不 难以")
# These take the tags of their last part.
SET_PHRASES = _words("而言 来说 来看 所谓 被迫 大多数")
SET_VERBS = _words(
    """
    位于 属于 用于 处于 在于 基于 等于 善于 成为 作为 分为 生于 来自 相当于 取决于 致力于 有利于
    有助于 得以 加以 予以 看到 找到 得到 受到 达到 遇到 感到 遭到 收到 提到 想到 听到 用来 截至
    """
)

PLACE_SUFFIXES = frozenset(
    "省市州县区镇乡村邨屯町里郡府城堡庄国邦洲都山岭峡谷崖坡岗河江湖海洋湾港塘泉沟涌浦滩岛礁角"
    "路街道巷线桥站门关口寺庙宫殿堂楼塔阁园陵墓窟洞馆场坊围墟星"
)
BODY_SUFFIXES = frozenset("党会社队团局部厅院所司署厂店台报帮盟行校")
PERSON_SUFFIXES = frozenset("王帝氏公侯君宗后妃")
# After a name these make another name. Any other suffix makes a common noun: 美国人, 法式.
NAME_SUFFIXES = PLACE_SUFFIXES | BODY_SUFFIXES | PERSON_SUFFIXES | frozenset("语文族教号奖杯节朝传")
