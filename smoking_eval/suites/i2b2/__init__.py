"""The i2b2 2014 tracks: cardiac risk factors (`cr`) and de-identification (`phi`)."""
