: Point { i x f y }
: | Shape { Dot Circle i Label Point b }

@ area i width i height → i {
    : i product * width height  // @product
    ^ product  // @return
}
