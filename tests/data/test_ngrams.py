import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from data.ngrams import style_features
from training.features import feature_matrix


@given(st.text("ab é🎉!5", max_size=30))
def test_stored_weights_mean_what_they_did_under_scikit_learns_hashing(line):
    theirs = normalize(FeatureHasher(64, input_type="string").transform([style_features(line)]))
    assert feature_matrix([style_features(line)], 64).toarray() == pytest.approx(theirs.toarray())
