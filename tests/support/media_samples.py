"""Synthetic images and recordings, each marked with its maker's name wherever its format has room."""

import base64
import hashlib
import io
import zipfile

import numpy as np
import soundfile
from PIL import Image, PngImagePlugin

RATE = 8_000


def picture(colour="red", format="PNG", maker="maker", size=(48, 32)):
    exif = Image.Exif()
    exif[0x0131] = maker
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", maker)
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, format, exif=exif, pnginfo=text, comment=maker)
    return file.getvalue()


def tone(hertz=440, format="WAV", maker="maker", seconds=0.5, subtype=None):
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", RATE, 1, subtype, format=format) as sound:
        sound.artist = maker
        sound.write(0.5 * np.sin(2 * np.pi * hertz * np.arange(int(RATE * seconds)) / RATE))
    return file.getvalue()


def encoded(data):
    return base64.b64encode(data).decode()


def uri(data, type="image/png"):
    return f"data:{type};base64,{encoded(data)}"


def value_of(data, type="image/png"):
    return {"$media": hashlib.sha256(data).hexdigest(), "type": type}


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()
