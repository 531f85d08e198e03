package text_test

import (
	"fmt"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
)

func eachShape(b *testing.B, run func(*testing.B, *ir.Source)) {
	for _, shape := range randprog.Shapes() {
		for _, size := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(shape.Name, "/", size), func(b *testing.B) {
				src := &ir.Source{Text: []byte(shape.Text(size, 1))}
				b.SetBytes(int64(len(src.Text)))
				b.ReportAllocs()
				run(b, src)
			})
		}
	}
}

func BenchmarkParse(b *testing.B) {
	eachShape(b, func(b *testing.B, src *ir.Source) {
		for b.Loop() {
			if _, err := text.Parse(src); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkFormat(b *testing.B) {
	eachShape(b, func(b *testing.B, src *ir.Source) {
		prog := randprog.Parse(string(src.Text))
		for b.Loop() {
			text.Format(prog)
		}
	})
}
