//! Exchange with other tools on a host: safetensors, `.npy` and DLPack.
