package sqldb

import (
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"math"
)

// Vector is an embedding in a BYTEA column, as little-endian float32.
type Vector []float32

// Value implements driver.Valuer.
func (v Vector) Value() (driver.Value, error) {
	return binary.Append(make([]byte, 0, 4*len(v)), binary.LittleEndian, []float32(v))
}

// Scan implements sql.Scanner.
func (v *Vector) Scan(column any) error {
	raw, ok := column.([]byte)
	if !ok && column != nil || len(raw)%4 != 0 {
		return fmt.Errorf("a stored vector is damaged (%T, %d bytes)", column, len(raw))
	}
	vector := make(Vector, len(raw)/4)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	*v = vector
	return nil
}
