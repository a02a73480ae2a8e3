"""Spectra and features against NumPy, PyTorch and torchaudio, with the tolerances of docs/signals.md."""

import sys
import warnings
from collections.abc import Callable
from unittest import mock

import baretensor
import numpy as np
import torch
from baretensor._native import execute
from support import Case, Forward, step
from torch import Tensor, nn

# PyPI's compiled part needs CUDA's libraries. The transforms here are plain Python, and call none of it.
sys.modules["torchaudio._extension"] = mock.Mock(_IS_TORCHAUDIO_EXT_AVAILABLE=False)
from torchaudio import transforms


def keywords() -> nn.Module:
    """From PCM to an answer."""
    mfcc = transforms.MFCC(16000, 10, melkwargs={"n_fft": 256, "win_length": 200, "hop_length": 160, "n_mels": 20})
    head = nn.Sequential(nn.Conv2d(1, 4, 3, 2), nn.ReLU(), nn.Flatten(), nn.Linear(96, 3))
    return Forward(lambda own, pcm: own.head(own.mfcc(pcm.unsqueeze(1) / 32768) / 20), mfcc=mfcc, head=head)


class Signals(Case):
    def tool(self, *arguments: object) -> None:
        self.assertEqual(execute(["baretensor", *map(str, arguments)]), 0)

    def check(self, x: Tensor, share: float, features: dict[str, Callable[[Tensor], Tensor]]) -> None:
        """Each result is within `share` of its largest value."""
        parts = nn.ModuleList(feature for feature in features.values() if isinstance(feature, nn.Module))
        module = Forward(lambda _, x: {name: feature(x) for name, feature in features.items()}, parts=parts)
        model = self.exported(module, x)
        for (name, expected), found in zip(module(x).items(), model.predict(x), strict=True):
            self.assertEqual(found.shape, expected.shape, name)
            error = np.abs(found - expected.numpy()).max() / expected.abs().max().item()
            self.assertLess(error, share, name)

    def test_each_length_matches_numpy(self) -> None:
        x, sizes = torch.randn(2, 4096), [16 << power for power in range(9)]
        module = Forward(lambda _, x: [torch.view_as_real(torch.fft.rfft(x, size)) for size in sizes])
        for size, found in zip(sizes, self.exported(module, x).predict(x), strict=True):
            expected = np.fft.rfft(x.double().numpy(), size)
            error = np.abs(found[..., 0] + 1j * found[..., 1] - expected).max() / np.abs(expected).max()
            self.assertLess(error, 1e-6)

    def test_spectra_match_pytorch(self) -> None:
        def stft(x: Tensor, **options: object) -> Tensor:
            return torch.stft(x.flatten(1), 32, return_complex=True, **options)

        spectra: dict[str, Callable[[Tensor], Tensor]] = {
            "magnitude": lambda x: torch.fft.rfft(x, 64, norm="ortho").abs(),
            "power": lambda x: torch.fft.rfft(x, dim=1, norm="forward")[:, 1:].abs().pow(2),
            "real": lambda x: torch.fft.rfft(x, 16).transpose(-1, -2)[..., 3].real,
            "imag": lambda x: (stft(x, window=torch.hamming_window(32)).permute(0, -1, 1) / 3).imag,
            "short": lambda x: torch.view_as_real(stft(x, win_length=21, center=False, normalized=True)),
            "default": transforms.Spectrogram(64, 50, 24),
            "scaled": transforms.Spectrogram(32, pad=3, power=1, normalized=True, pad_mode="constant"),
        }
        with warnings.catch_warnings(action="ignore"):
            self.check(torch.randn(2, 16, 40), 2e-6, spectra)

    def test_features_match_torchaudio_and_keep_no_matrix(self) -> None:
        slaney = {"n_fft": 512, "n_mels": 31, "f_min": 60, "f_max": 7000, "mel_scale": "slaney", "norm": "slaney"}
        features: dict[str, Callable[[Tensor], Tensor]] = {
            "htk": transforms.MelSpectrogram(16000, 512, 400, 160, n_mels=40),
            "slaney": transforms.MelSpectrogram(22050, power=1, **slaney),
            "decibels": nn.Sequential(transforms.MelSpectrogram(n_fft=1024), transforms.AmplitudeToDB(top_db=12)),
            "mfcc": transforms.MFCC(n_mfcc=13, melkwargs={"n_fft": 512, "n_mels": 40}),
            "plain": transforms.MFCC(n_mfcc=31, norm=None, log_mels=True, melkwargs=slaney),
        }
        self.check(torch.randn(2, 2, 2000) * torch.linspace(0.01, 1, 2000), 1e-4, features)
        self.assertEqual([name for name in baretensor.load(self.path).state_dict() if "window" not in name], [])

    def test_a_changed_filter_bank_stays_a_matrix(self) -> None:
        module, x = transforms.MelSpectrogram(n_fft=64, n_mels=8), torch.randn(2, 100)
        module.mel_scale.fb[20, 0] = 0.5
        self.assert_near(self.exported(module, x).predict(x), module(x))

    def test_one_file_goes_from_pcm_to_an_answer(self) -> None:
        module, pcm, labels = keywords(), (torch.randn(24, 2000) * 3000).short(), torch.tensor([0, 2, 1])
        optimizer, loss = torch.optim.SGD(module.parameters(), 0.01), nn.CrossEntropyLoss()
        model = self.exported(module, pcm[:3], loss=loss, optimizer=optimizer)
        for size in 3, 2, 1:
            self.assert_near(model.predict(pcm[:size]), module(pcm[:size]))
            self.assert_near(model.train(pcm[:size], labels[:size]), step(module, loss, optimizer, pcm[:size], labels[:size]))
        model.save(self.path)
        samples, small = self.folder / "pcm.npy", self.folder / "int8.btm"
        np.save(samples, pcm.numpy())
        self.tool("quantize", self.path, "--calibration", samples, "-o", small)
        expected = module(pcm).detach().numpy()
        self.assertLess(np.abs(baretensor.load(small).predict(pcm) - expected).max(), 0.05 * np.abs(expected).max())
        self.tool("compile", small, "--name", "net", "--board", "m4", "-o", self.folder)
        self.tool("compile", self.path, "--name", "net", "--board", "m4", "-o", self.folder, "--train")

    def test_a_floor_that_the_batch_shares_is_warned_of(self) -> None:
        module, x = transforms.MFCC(n_mfcc=5, melkwargs={"n_fft": 64, "n_mels": 8}), torch.randn(2, 200)
        with self.assertWarnsRegex(UserWarning, "top_db.*channel axis"):
            model = self.exported(module, x)
        x[1] *= 1e-5
        self.assert_near(model.predict(x), module(x[:, None])[:, 0], tolerance=1e-3)

    def test_what_cannot_work_says_why(self) -> None:
        x = torch.randn(2, 512)
        with self.refused("stft", "its length is 400", "n_fft=512"):
            self.exported(transforms.Spectrogram(), x)
        with self.refused("complex tensor", "view_as_real"):
            self.exported(Forward(lambda _, x: torch.fft.rfft(x)), x)
        with self.refused("complex_magnitude", "gradient", "freeze"):
            gained = Forward(lambda own, x: torch.fft.rfft(x * own.gain).abs(), gain=nn.Parameter(torch.ones(512)))
            self.exported(gained, x, loss=nn.MSELoss())
