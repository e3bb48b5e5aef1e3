"""The period that stands for · in a foreign name, as in 约翰.史密斯."""

import numpy as np
import tensorflow as tf

from keras_zhparse.text.classes import HAN, indices_of, is_any
from keras_zhparse.text.folding import code_points_of

NAME_DOT = ord("·")
# Folded characters that are commoner near · than near 。, and those that spell Turkic names.
_TRANSLITERATING = (
    "丁丘丝丹丽乌乔买亚亨什伊伍休伦伯伽佐佛佩依侬侯保修儒克兰兹内冈冯凡凯切列利力加努劳勃勒匹"
    "华卓博卜卡卢卫卷厄古史叶合吉吐吕哈哥哲嘉图圣坎坡坦埃培基塔塞墨士夏多夫夸奇奈奎契奥奴妮姆"
    "姗姬威娃娄娅娜孔孜孟季宁安宾密富察尔尚尤尼屈山巴布希帕席庄库庞康廉弗弥彪彭彻彼得德怀恩恰"
    "惠戈戴扎托扬拉拔拜拿捷提摩撒敏斐斯施旺昂昆易普曼朗木札朱朵李杜杰松林柏查柯柴根格桑梅梦梭"
    "棍森欣欧歇比毕汀汉汗汤沃沙治波泰洛派浦海涅温滕潘烈热爱特狄玛玻珀珊珍班琳琴琼瑞瑟瓦甘略登"
    "皮盖碧祖禄福科穆米索约纳纽维缪罕罗翠翰考耶肖肯胡舍舒艾芒芙芬芭芮苏茜茨荷莉莎莘莫莱莲菲萝"
    "萨葛蒂蒙蓬蕾薇薛裘西詹让诺贝费贾赖赛赞赫路辛达迈迦迪迭迺逊道邓邦里金钦钱铎阿陶隆雅雪雯雷"
    "霍露韦韵顿马魏鲁鲍麦默黛齐龙"
)
_NEIGHBOURS = np.array([-1, 1, -2, 2], np.int32)
_LEAST = 3


def name_dots(folded: tf.Tensor, classes: tf.Tensor) -> tf.Tensor:
    """Flat [N], ending in a line break: periods in Chinese whose neighbours spell sounds."""
    periods = tf.expand_dims(indices_of(is_any(classes, ".p")), 1)
    places = (periods + _NEIGHBOURS) % tf.size(folded)
    near = tf.reshape(tf.gather(folded, places), [-1])
    table = np.sort(code_points_of(_TRANSLITERATING))
    listed = tf.equal(tf.gather(table, tf.searchsorted(table[:-1], near)), near)
    votes = tf.reduce_sum(tf.reshape(tf.cast(listed, tf.int32), [-1, len(_NEIGHBOURS)]), 1)
    in_chinese = tf.reduce_all(is_any(tf.gather(classes, places[:, :2]), HAN), 1)
    return tf.scatter_nd(periods, in_chinese & (votes >= _LEAST), tf.shape(folded))
