@ main → i { 0x100000107 }  // status: 7
