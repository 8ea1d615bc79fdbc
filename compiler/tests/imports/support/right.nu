@ __helper → i { 2 }

@ right → i { ( __helper ) }
