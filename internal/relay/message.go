package relay

// message is a list of fields, each behind its length in four bytes.
type message []byte

// end is the last field of a whole message. No argument or output has a NUL.
const end = "\x00"

func (m message) add(field string) message {
	size := len(field)
	return append(append(m, byte(size), byte(size>>8), byte(size>>16), byte(size>>24)), field...)
}

// addBool adds a field that is empty for false.
func (m message) addBool(value bool) message {
	if value {
		return m.add("1")
	}
	return m.add("")
}

// fields returns none of a message that was cut short.
func (m message) fields() (fields [][]byte) {
	for len(m) >= 4 {
		size := int(m[0]) | int(m[1])<<8 | int(m[2])<<16 | int(m[3])<<24
		if m = m[4:]; size < 0 || size > len(m) {
			break
		}
		if string(m[:size]) == end {
			return fields
		}
		fields, m = append(fields, m[:size]), m[size:]
	}
	return nil
}
