from PIL import Image, ImageDraw


def draw(curve, path):
    image = Image.new("L", (200, 200))
    ImageDraw.Draw(image).polygon([tuple(point) for point in 100 + 55 * curve], fill=255)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
