package text

import (
	"encoding/json"
	"io"
)

// NewJSONEncoder returns an encoder that leaves <, > and & as they are, for people and models to read.
func NewJSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
