package refute_test

import (
	"testing"

	"transcheck/prove/gen"
	"transcheck/prove/refute"
	"transcheck/trans"
)

func BenchmarkSearch(b *testing.B) {
	for _, name := range []string{"coalesce", "fuse", "hoist", "reverse", "unroll"} {
		rules, err := trans.Load(name)
		if err != nil {
			b.Fatal(err)
		}
		main, err := rules.File.Main()
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			if _, err := refute.Rule(b.Context(), main.Rule, refute.Options{Features: gen.All, Programs: b.N}); err != nil {
				b.Fatal(err)
			}
		})
	}
}
