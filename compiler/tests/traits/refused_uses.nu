% Eq [X] { @ same X a X c → b }

% Eq i { @ same i a i c → b { == a c } }

% Show [X] { @ show X self → v }

% Show i { @ show i n → v {} }

% Eat [X] { @ eat sink X self → v }

% Eat i { @ eat sink i n → v {} }

@ wants % Show it → v {}

@ no_impl → v { ( show 1.0 ) }  // error: E0315

@ no_impl_boxed → v { ( dyn Show 1.0 ) }  // error: E0315

@ implicit → v { ( wants 1 ) }  // error: E0301

@ mentions_self → v { ( dyn Eq 1 ) }  // error: E0317

@ sinks_self → v { ( dyn Eat 1 ) }  // error: E0317
