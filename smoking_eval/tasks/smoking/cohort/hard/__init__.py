"""Long notes that are as hard as real charts, and still have one right answer under the policy."""

# The files of the default seed and size. Any edit that changes them renames every cassette recorded on them.
SHA256SUMS = {
    "model_inputs.csv": "0d29f770b0f87c906da207a9fdb1bf43b600b66dbb45431aa2ae6eaf6d303533",
    "patient_profiles.csv": "b62edd67020022134a252922920b1cd9421f64667192fbbc4b7c23837cb02206",
}
