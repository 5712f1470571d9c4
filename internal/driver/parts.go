package driver

// Parts gathers writes into parts of one size. Its buffer grows only as far as it is filled.
type Parts struct {
	Size int
	// Send takes a full part, and must not keep it. It is called only once a byte follows the part.
	Send func(part []byte) error
	// Rest is what has not been sent. It is empty only if nothing was written.
	Rest []byte
}

func (p *Parts) Write(data []byte) (written int, err error) {
	for written < len(data) {
		if len(p.Rest) == p.Size {
			if err := p.Send(p.Rest); err != nil {
				return written, err
			}
			p.Rest = p.Rest[:0]
		}
		n := min(len(data)-written, p.Size-len(p.Rest))
		if need := len(p.Rest) + n; need > cap(p.Rest) {
			p.Rest = append(make([]byte, 0, min(max(need, 4*cap(p.Rest)), p.Size)), p.Rest...)
		}
		p.Rest = append(p.Rest, data[written:written+n]...)
		written += n
	}
	return written, nil
}
