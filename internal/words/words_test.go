package words_test

import (
	"fmt"

	"transcheck/internal/words"
)

func ExampleCount() {
	fmt.Println(words.Count(1, "match"), words.Count(0, "match"), words.Count(2, "valid run"), words.Count(3, "access"))
	// Output: 1 match 0 matches 2 valid runs 3 accesses
}
