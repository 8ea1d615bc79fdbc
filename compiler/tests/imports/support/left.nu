@ __helper → i { 1 }

@ __only_left → i { 7 }

@ left → i { ( __helper ) }
