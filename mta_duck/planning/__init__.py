"""From the fitted methods to advice: the consensus, its evidence, and calibration by lift tests."""
