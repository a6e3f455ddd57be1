from ._base.errors import RatkernError as RatkernError
from ._base.errors import RatkernWarning as RatkernWarning
from .automata.machine import Automaton as Automaton
from .automata.machine import Transducer as Transducer
from .formats.dataset import Dataset as Dataset
from .formats.model import load as load
from .formats.model import save as save
from .formats.reading import read as read
from .kernels.algebra import Gaussian as Gaussian
from .kernels.algebra import Normalized as Normalized
from .kernels.base import Kernel as Kernel
from .kernels.cover import Cover as Cover
from .kernels.gapped_kmer import GappedKmer as GappedKmer
from .kernels.gappy import GappyNGram as GappyNGram
from .kernels.mismatch import Mismatch as Mismatch
from .kernels.ngram import NGram as NGram
from .kernels.subsequence import Subsequence as Subsequence
from .kernels.universal import Universal as Universal
from .kernels.weighted_degree import WeightedDegree as WeightedDegree
from .languages.learner import LanguageLearner as LanguageLearner
from .learn.classifier import RationalSVC as RationalSVC
from .learn.regressor import RationalSVR as RationalSVR
from .learn.transformer import GramTransformer as GramTransformer

__version__: str
