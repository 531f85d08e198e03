package words_test

import (
	"fmt"

	"transcheck/internal/words"
)

func ExampleCount() {
	fmt.Println(words.Count(1, "match"), words.Count(0, "match"), words.Count(2, "valid run"), words.Count(3, "access"))
	// Output: 1 match 0 matches 2 valid runs 3 accesses
}

func ExampleLines() {
	fmt.Println(words.Lines([]int32{3, 3}, 2))
	fmt.Println(words.Lines([]int32{5, 3, 5}, 2))
	fmt.Println(words.Lines([]int32{5, 3, 4, 9}, 2))
	// Output:
	// line 3
	// lines 5, 3
	// lines 5, 3, …
}
