% Eq [X] { @ same X a X c → b }

% Ord [X] : Eq {}

% Source [X] { type Item }

% Eq i {}  // error: E0316

% Eq u { @ same u a i c → b { T } }  // error: E0316

% Ord f {}  // error: E0315

% Source i {}  // error: E0316

% One b { @ clash b p → v {} }

% Other b { @ clash b p → v {} }  // error: E0206
