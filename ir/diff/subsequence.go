package diff

import "slices"

// maxTable bounds the table of the longest common subsequence. A larger problem is aligned a window at a time.
const maxTable = 256

// commonSubsequence reports the pairs of a common subsequence in linear time. It is a longest one if what lies
// between the first difference and the ends fits the table.
func commonSubsequence[T comparable](xs, ys []T, pair func(i, j int)) {
	for i, j := 0, 0; i < len(xs) && j < len(ys); {
		if xs[i] == ys[j] {
			pair(i, j)
			i, j = i+1, j+1
			continue
		}
		x, y := xs[i:min(i+maxTable, len(xs))], ys[j:min(j+maxTable, len(ys))]
		longest := suffixTable(x, y)
		a, b := 0, 0
		// The far half of a full window is aligned again, with more of what follows it in view.
		for a < min(len(x), maxTable/2) && b < min(len(y), maxTable/2) {
			switch {
			case x[a] == y[b]:
				pair(i+a, j+b)
				a, b = a+1, b+1
			case longest[a+1][b] > longest[a][b+1], longest[a+1][b] == longest[a][b+1] && a <= b:
				a++
			default:
				b++
			}
		}
		i, j = i+a, j+b
	}
}

// suffixTable returns the length of the longest common subsequence of each two suffixes.
func suffixTable[T comparable](x, y []T) [][]int16 {
	longest := slices.Collect(slices.Chunk(make([]int16, (len(x)+1)*(len(y)+1)), len(y)+1))
	for a := len(x) - 1; a >= 0; a-- {
		for b := len(y) - 1; b >= 0; b-- {
			if x[a] == y[b] {
				longest[a][b] = longest[a+1][b+1] + 1
			} else {
				longest[a][b] = max(longest[a+1][b], longest[a][b+1])
			}
		}
	}
	return longest
}
