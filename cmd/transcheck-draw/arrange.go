package main

// A box is a graph's place in the picture, in points from the top left.
type box struct{ x, y, width, height float64 }

const (
	margin   = 14
	gap      = 28
	rowWidth = 1300 // past which the next graph starts a row, unless it would leave one alone
)

// arrange places the heading, then the legend, then the other boxes in rows, and returns the size of the whole.
func arrange(boxes []box) (width, height float64) {
	x, y := float64(margin), float64(margin)
	inRow := 0
	for i := range boxes {
		b := &boxes[i]
		if i == 1 || i == 2 || inRow >= 2 && x+b.width > rowWidth {
			x, y = margin, height+margin
			inRow = 0
		}
		b.x, b.y = x, y
		x += b.width + gap
		inRow++
		width, height = max(width, b.x+b.width), max(height, b.y+b.height)
	}
	return width + margin, height + margin
}
