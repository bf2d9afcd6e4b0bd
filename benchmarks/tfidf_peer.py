"""The peer of the `lexical` preset: scikit-learn's TfidfVectorizer and LinearSVC.

Usage: python -m benchmarks.tfidf_peer DOCUMENTS.parquet MODEL [PREDICTIONS.parquet]

With PREDICTIONS it learns those labels and saves MODEL. Without, it labels the documents.
"""

import sys

import joblib
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def main(documents_path: str, model: str, predictions: str | None = None) -> None:
    documents = pd.read_parquet(documents_path)
    if predictions:
        pipeline = make_pipeline(TfidfVectorizer(min_df=2, sublinear_tf=True), LinearSVC())
        labels = pd.read_parquet(predictions)["best"].fillna("")
        joblib.dump(pipeline.fit(documents["text"], labels), model)
    else:
        labels = joblib.load(model).predict(documents["text"])
        documents[["id"]].assign(label=labels).to_parquet(f"{model}.parquet")


if __name__ == "__main__":
    main(*sys.argv[1:])
