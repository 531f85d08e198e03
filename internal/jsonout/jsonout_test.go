package jsonout_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"testing"

	"transcheck/internal/jsonout"
)

func ExampleObject() {
	object := jsonout.NewObject(os.Stdout)
	object.List("none")
	object.Field("test", "a < b")
	object.List("two")
	object.Item(1)
	object.EncodedItem([]byte(`{}`))
	fmt.Println(object.End())
	// Output:
	// {"none":[],
	// "test":"a < b",
	// "two":[
	// 1,
	// {}]}
	// <nil>
}

func TestEndReportsWhatCouldNotBeEncoded(t *testing.T) {
	object := jsonout.NewObject(io.Discard)
	object.Field("bad", func() {})
	object.Field("good", 1)
	if object.End() == nil {
		t.Error("no error")
	}
}

func TestAppendStringIsJSON(t *testing.T) {
	for _, text := range []string{"", "a < b && c", `"\`, "\n\x00\x7f", "é⊤\u2028"} {
		var got string
		if err := json.Unmarshal(jsonout.AppendString(nil, text), &got); err != nil || got != text {
			t.Errorf("%q reads back as %q: %v", text, got, err)
		}
	}
}
