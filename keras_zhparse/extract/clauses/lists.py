"""The classes of words that decide how a clause is read."""

import re

from keras_zhparse.extract.reading import word_set

# Prepositions that a parser may take for verbs, and what may close a verb, as in 住在.
COVERBS = word_set(
    "在 于 从 自 由 把 将 对 向 往 据 按 按照 根据 依据 通过 经 经过 以 比 替 用 作为"
)
VERB_ENDINGS = word_set("在 于 到 至 给 成 为 往 向 自 入 作")
PASSIVES = word_set("被 遭 遭到 遭受 惨遭 受到 受 获 由")
NEVER_PREDICATES = word_set("以 由 把 将 对 据 按 按照 根据 关于 对于 从 自 于 被 至 为止 止")
NAMING = word_set("名 原名 又名 全名 本名 别名 全称 简称")
DISPOSALS = word_set("把 将")
AUXILIARIES = word_set(
    "没有 没 未 无法 未能 没能 不能 不得 并非 非 难以 无需 无须 能 会 可以 可 是"
)
WITH = word_set("和 与 及 以及")
COMPARING = word_set("相比 比 比较 有关 相关 无关 不同 相同 一样 类似 相似 相反 一致 相符 不符 有")

# The object of these does what follows: 鼓励学生参加.
OBJECT_CONTROL = word_set(
    """让 叫 请 使 令 使得 派 帮 帮助 协助 劝 逼 催 求 教 带 陪 要求 请求 鼓励 建议 命令 责令
    判令 判决 责成 下令 允许 准许 批准 禁止 严禁 阻止 防止 邀请 聘请 委托 授权 指派 派遣
    安排 组织 通知 提醒 警告 告诫 嘱咐 叮嘱 嘱 督促 敦促 催促 呼吁 号召 动员 引导 指导 带领
    支持 说服 劝说 劝告 强迫 迫使 促使 导致 致使 造成 吸引 推荐 指示 指使 吩咐 欢迎 推动
    促请 拜托 麻烦 任命 雇 有 没有"""
)
CAUSING = word_set("使 令 使得 导致 致使 造成")
HELPING = word_set("帮 帮助 协助 陪 带领")
MOTION = word_set("去 来 到 回 上 前往 赶往 赶到 来到 回到 赴 出门 回家")
SAYING = word_set("说 称 表示 宣布 声称 宣称 诉称 辩称 透露 强调 指出 介绍 回应 承认 坦言 解释")
REPORTING = word_set("表示 指出 称 声称 诉称 辩称 透露 强调 认为 显示 表明")
# What these report is not about their own subject: 我觉得很好.
PERCEIVING = word_set(
    "认为 觉得 感觉 发现 显示 表明 指出 听说 知道 看到 看见 相信 证明 说明 认定 预计 估计 报道 规定"
)
# To deny these is to deny what follows: 不觉得好, unlike 不知道他走了.
RAISING = word_set(
    "觉得 认为 以为 相信 感觉 感到 想 希望 打算 是 有 没有 发现 见 显示 表明 证明 代表 意味 同意"
)
DENYING = word_set("拒绝 拒 否认 禁止 严禁 阻止 防止 避免 懒得 忘 忘记")

INTRANSITIVE = word_set(
    """上涨 下跌 上升 下降 增长 倒闭 破产 辞职 离职 退休 去世 死亡 出生 受伤 生病 住院 出院
    失踪 消失 发生 出现 存在 毕业 迟到 到来 爆发 上市 亏损 盈利 过期 到期 变质 倒塌 坍塌
    起火 爆炸 失败 获胜 倒下 掉落 脱落 崩溃 诞生 生活 工作 居住 休息 睡觉 旅行 流行 结婚
    离婚 失业 涨价 降价 开业 停产 逾期 违约 来 走 死 哭 笑"""
)
WEATHER = word_set("下 刮 下雨 下雪 刮风")
FEELINGS = word_set(
    "高兴 开心 满意 失望 生气 难过 伤心 激动 兴奋 紧张 着急 后悔 累 忙 感动 害怕 惊讶 无奈 郁闷"
)
# A clause before these tells their content, and has no gap for them: 他辞职的消息.
CONTENT_NOUNS = word_set(
    """消息 事实 原因 理由 时候 时间 日子 地方 地点 方式 过程 情况 情形 可能 可能性 目的 结果
    后果 机会 能力 权利 义务 现象 传闻 前提 同时 速度 次数 概率 必要性 行为 期间 时期 基础
    责任 风险 场景 经历 经验 决定 计划 请求 要求 建议 想法 打算 做法 方法 办法 关键 前景
    趋势 斗争"""
)
# After these, 是 is a copula even before a verb: 目标是提高效率.
ABSTRACT_NOUNS = CONTENT_NOUNS | word_set(
    "目标 任务 工作 特点 作用 功能 爱好 梦想 问题 重点 职责 这"
)
PERSON = re.compile(
    "[人员者生民客师手工警友众们家方队长]$|[爸妈爷奶哥姐弟妹]|孩子|老板|客服|房东|经理|公司|企业|政府|部门|法院"
)

LOCALISERS = word_set("上 里 中 内 外 下 旁 边 前 后 附近 周围 里面 上面 旁边 之间 之中")
NO_PLACES = word_set(
    """方面 过程 基础 情况 条件 程度 问题 前提 背景 帮助 支持 指导 领导 影响 努力 推动 协助
    陪同 压力 意义 理论 原则 本质 实际 历史 技术 价格 质量 状态 范围 领域"""
)
TIME = re.compile(
    "(今|明|后|前|昨|去|当|次|翌|同|本|上|下|每|那|这|近|大后|大前)个?(天|日|年|月|周|晚|早|夜|季度)"
    "|[上下本这]*个?(周|星期|礼拜)[一二三四五六日天末]|[上中下]午|[早晚]上|[早晚夜午日期]间|凌晨|清晨"
    "|早晨|傍晚|深夜|半夜|夜里|白天|刚才|现在|目前|最近|当时|此前|日前|时候|时期|世纪|年代|季度"
    "|[年月][初底末中]|[上中下]旬|[上下]半年|[春夏秋冬][天季]|[春秋庆午诞]节|元旦|工作日|[暑寒]假|月份"
    r"|[\d一二三四五六七八九十〇]+[年月]|\d+:\d\d|\d{4}[-/.]\d\d?[-/.]\d\d?"
)
TIME_UNITS = word_set("年 月 日 号 点 时 分 点钟 天 周 小时 分钟 半")
TIME_LOCALISERS = word_set("时 后 前 以后 之后 以前 之前 期间 以来 起")

NUMBERING = re.compile(
    r"第[\d一二三四五六七八九十百千零]+[条章节]\s|\(?[\d一二三四五六七八九十]+[.、)](?![\d一二三四五六七八九])"
)
SUBORDINATORS = word_set("如果 若 因为 由于 为了 为 虽然 尽管 后 之后 时")

NEGATOR = re.compile(
    "[并从尚毫绝决永暂再也都还仍均很太却就才又拒]?(不|没有?|未)"
    "(再|曾|能|会|得|可|可以|可能|要|用|必|宜|予|太|够|怎么|大|很|算|肯|愿|愿意|想|敢|应|该|准|许|是|法)?"
    "|别|[切请]?勿|[并绝]?非|无[法需须权力从]|难以"
)
# After 不 these deny nothing of the verb: 不小心打翻.
NOT_DENIED = word_set("小心 仅 仅仅 只 只是 光 但 断 停 慎 久 经意 禁 幸")
DEGREES = word_set("太 很 怎么 够 大 再 那么 是 算 特别 十分 完全 一定 曾 尚 并 从 从来 也 都 还")
