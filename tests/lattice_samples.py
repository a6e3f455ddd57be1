"""Lattice files that say "hi there" with probability 3/4 and "there" with 1/4."""

import math
import struct

L3 = math.log(3)
WORDS = "<eps> 0\nhi 1\nthere 2\n<s> 3\n"


def binary_archive(kind, key=b"u1"):
    def text(value):
        return struct.pack("<i", len(value)) + value

    def weight(graph, acoustic):
        return struct.pack("<ff", graph, acoustic) + struct.pack("<ii", 1, 7) * (b"compact" in kind)

    states = [[(1, 1, 0, 0), (0, 1, L3 / 2, 5 * L3)], [(2, 2, 4, 9000)], []]
    content = key + b" " + struct.pack("<i", 2125659606) + text(b"vector") + text(kind)
    content += struct.pack("<iiQqqq", 2, 0, 0, 0, len(states), 0)
    for arcs in states:
        content += weight(*[math.inf if arcs else 0] * 2) + struct.pack("<q", len(arcs))
        for word, target, *costs in arcs:
            content += struct.pack("<ii", 9, word) + weight(*costs) + struct.pack("<i", target)
    return content


COMPACT = f"u1\n0 5 3\n5 1 1 0,0,1_2\n5 1 0 {L3 / 2},{5 * L3},\n1 2 2 4,90000,7\n2 1,1,\n\n"
SLF = f"""# words on links
VERSION=1.0
UTTERANCE=u1
lmscale=10 wdpenalty=-2
N=3 L=3
I=0
I=1
I=2
J=0 S=0 E=1 W=hi a=-98 l=-1
J=1 S=0 E=1 W=!NULL a=-100 l={-1 - L3}
J=2 S=1 E=2 W=there a=-1e5 l=-3
"""
NODES = """N=5 L=5
I=4 W=!SENT_START
I=3 W=hi(2)
I=2 W=<sil>
I=1 W=there
I=0 W=</s>
J=0 S=4 E=3 a=0 p=0.75
J=1 S=4 E=2 a={} p=0.25
J=2 S=3 E=1 a=0 p=0.75
J=3 S=2 E=1 a=0 p=0.25
J=4 S=1 E=0 a=-9 p=1
"""
WITH_IDS = {
    "compact": COMPACT,
    "lattice": f"u1 \n0 1 9 1\n0 1 9 0 {L3},0\n1 2 8 2\n2\n",
    "binary compact": binary_archive(b"compactlattice44"),
    "binary lattice": binary_archive(b"lattice4"),
    "att ids": f"0\t1\t1\t1\t5\n0\t1\t0\t0\t{5 + L3}\n1\t2\t2\t2\n2\n",
    "sausages": "u1 [ 0 1 ] [ 1 0.75 0 0.25 ] [ 2 1 ]\n",
}
WITH_WORDS = {
    "spelled archive": f"u1\n0 1 hi 0,0,\n0 1 <eps> {L3},0,\n1 2 there 0,0,\n2\n",
    "att": f"7\t1\thi\t9000.0\n7\t1\t<eps>\t{9000 + L3}\n1\t2\tthere\t0.5\n2\n",
    "slf": SLF,
    "slf on nodes": NODES.format(-20 * L3),
    "slf long names": "base=10\nNODES=3 LINKS=3\nI=0\nI=1\nI=2\n"
    'J=0 START=0 END=1 WORD="hi" language=-1\n'
    f"J=1 START=0 END=1 language={-1 - math.log10(3)}\nJ=2 START=1 END=2 WORD=th\\145re\n",
    "slf linear": "base=0 N=3 L=3\n"
    "J=0 S=0 E=1 W=hi l=0.3\nJ=1 S=0 E=1 l=0.1\nJ=2 S=1 E=2 W=there\n",
    "mesh": "name u1\nnumaligns 2\nposterior 4\nalign 0 hi 3 *DELETE* 1\n"
    "info 0 hi 0 1 -5 -2 : :\nalign 1 there 4\n",
    "plf logs": f"((('hi', 0, 1),('there', {-L3}, 2),),((\"there\", 0, 1),),)\n",
    "plf linear": "((('hi',0.75,1),('*EPS*',0.25,1)),(('there',1.0,1)))\n",
    "nbest": f"id\trank\tlogprob\ttext\nu1\t1\t-900\thi there\nu1\t2\t{-900 - L3}\t<s> there\n",
    "nbest repeats": "ID;Text;Prob\nu1;hi there;0,5\nu1;there;0,25\nu1;hi there;0,25\n",
}
SAMPLES = WITH_IDS | WITH_WORDS
