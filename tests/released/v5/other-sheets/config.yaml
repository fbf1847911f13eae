encoder: {precision: float32}
