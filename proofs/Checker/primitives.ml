(* Coq's Z.log2. It is in its own file because the extracted code shadows Zarith's module Z. *)
let compute_log2 n = if Z.sign n <= 0 then Z.zero else Z.of_int (Z.log2 n)
