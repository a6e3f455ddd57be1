"""Other packages' Gram matrices, each called the quickest way that we found."""

import numpy as np


def gkmsvm_lite(strings):
    from gkmsvm import one_hot_encode
    from gkmsvm.gram import compute_gram
    from gkmsvm.kernels.esttrunc import EstTruncGkmKernel

    encoded = np.stack([one_hot_encode(string) for string in strings])
    # It skips the mirrored half only between tiles, so small tiles beat its default of 1,000.
    return compute_gram(EstTruncGkmKernel(11, 7, d=3, include_rc=True), encoded, chunk_size=100)


def strkernels_gappy(strings):
    from strkernels import SubsequenceStringKernel

    strings = np.array(strings)
    return SubsequenceStringKernel(normalizer=None, maxlen=5, ssk_lambda=0.5)(strings, strings)
