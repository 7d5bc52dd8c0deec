"""Lectures 10 to 12: linear algorithms, rewritten to need only a Gram matrix."""

from amlcourse.kernelized.cca import KernelCCA
from amlcourse.kernelized.isomap import Isomap
from amlcourse.kernelized.kmeans import KernelKMeans
from amlcourse.kernelized.lda import KernelLDA
from amlcourse.kernelized.mds import MDS
from amlcourse.kernelized.pca import PCA, KernelPCA
from amlcourse.kernelized.ridge import KernelRidge

__all__ = [
    "MDS",
    "PCA",
    "Isomap",
    "KernelCCA",
    "KernelKMeans",
    "KernelLDA",
    "KernelPCA",
    "KernelRidge",
]
