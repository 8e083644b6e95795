"""Run by the Python that has OCRmyPDF: renders PICTURE and HOCR to TARGET, and prints the CPU seconds that it took."""

import sys
import time
from pathlib import Path

import ocrmypdf
from ocrmypdf.font import MultiFontManager
from ocrmypdf.fpdf_renderer import Fpdf2PdfRenderer
from ocrmypdf.hocrtransform.hocr_parser import HocrParser

picture, hocr, target = map(Path, sys.argv[1:])
page = HocrParser(hocr).parse()
fonts = MultiFontManager(Path(ocrmypdf.__file__).parent / "data")
started = time.process_time()
Fpdf2PdfRenderer(page=page, dpi=300, multi_font_manager=fonts, invisible_text=True, image=picture).render(target)
print(time.process_time() - started, ocrmypdf.__version__)
