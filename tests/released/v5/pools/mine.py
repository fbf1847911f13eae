from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import polynomial_kernel


def poly(X, Y, degree=2):
    return polynomial_kernel(X, Y, degree=degree, gamma=1)


def letters(texts):
    return TfidfVectorizer(analyzer="char").fit(texts)
