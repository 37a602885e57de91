"""The words under which people file classes, objects and point numbers, best first."""

LABEL_WORDS = (
    *("class", "classification", "category", "species", "label"),
    *("taxon", "genus", "variety", "cultivar", "group"),
)
OBJECT_WORDS = (
    *("name", "id", "curve", "shape", "specimen", "object", "contour", "outline", "polygon"),
    *("file", "filename", "image", "individual", "sample", "cell", "leaf", "roi", "track"),
    *("trajectory", "streamline", "fibre", "fiber", "path", "part", "ring", "stroke"),
)
POINT_WORDS = ("point", "pt", "vertex", "node", "landmark", "lm", "order", "time", "t")
