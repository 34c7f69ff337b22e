(* Reads requests from standard input and prints one line for each. docs/proofs.md has the format.
   This file only parses and prints; it is trusted, not proved. *)

module E = Extracted

let read_token () = Scanf.scanf " %s" Fun.id

let read_integer () =
  match read_token () with "" -> failwith "the request is truncated" | token -> Z.of_string token

(* Coq's nat and positive are both Z.t here, so their ranges must be checked. *)
let read_at_least minimum name =
  let value = read_integer () in
  if Z.lt value (Z.of_int minimum) then
    failwith (Printf.sprintf "%s must be at least %d; got %s" name minimum (Z.to_string value));
  value

let read_array length read = Array.init (Z.to_int length) (fun _ -> read ())

let read_rational () =
  let qnum = read_integer () in
  { E.qnum; qden = read_at_least 1 "denominator" }

let read_mechanism () =
  match read_token () with
  | "lap" -> E.LAP
  | "exp" -> E.EXP
  | "rr" -> E.RR
  | "maximin" -> E.Maximin
  | "permute-and-flip" -> E.PermuteAndFlip
  | token -> failwith ("unknown mechanism: " ^ token)

let read_parameter () =
  match read_token () with
  | "beta" -> E.Beta (read_rational ())
  | "epsilon" ->
      let epsilon = read_rational () in
      E.Epsilon (epsilon, read_rational ())
  | token -> failwith ("unknown parameter: " ^ token)

let read_margins candidate_count =
  let margins = read_array candidate_count (fun () -> read_array candidate_count read_integer) in
  fun a b -> margins.(Z.to_int a).(Z.to_int b)

let read_problem () =
  let rule = read_mechanism () in
  let candidate_count = read_at_least 0 "candidate_count" in
  let precision = read_at_least 0 "precision" in
  let parameter = read_parameter () in
  let denominator = read_at_least 1 "denominator" in
  let scaled_margin = read_margins candidate_count in
  { E.rule; candidate_count; precision; parameter; scaled_margin; denominator }

let format_integers values = String.concat " " (List.map (Z.format "%#x") values)
let format_intervals l = format_integers (List.concat_map (fun (low, high) -> [ low; high ]) l)

let answer_check () =
  let problem = read_problem () in
  let bits = read_at_least 0 "bits" in
  let cells = read_array problem.candidate_count read_integer in
  let scale_count = read_at_least 0 "scale_count" in
  let scales = read_array scale_count (fun () -> read_at_least 0 "scale") in
  match E.check_table problem bits (fun a -> cells.(Z.to_int a)) (Array.to_list scales) with
  | E.Accept -> "accept"
  | E.Reject -> "reject"
  | E.Undecided -> "undecided"

let answer_score compute_score =
  let candidate_count = read_at_least 0 "candidate_count" in
  let margin = read_margins candidate_count in
  let members = read_array (read_at_least 0 "seats") (fun () -> read_at_least 0 "member") in
  format_integers [ compute_score candidate_count margin (Array.to_list members) ]

let apply_to_fraction f =
  let numerator = read_at_least 0 "numerator" in
  let denominator = read_at_least 1 "denominator" in
  f numerator denominator (read_at_least 0 "bits")

let answer_request = function
  | "check" -> answer_check ()
  | "law" ->
      let problem = read_problem () in
      format_intervals (E.enclose_law problem (read_at_least 0 "scale"))
  | "set-score" -> answer_score E.compute_set_score
  | "sequence-score" -> answer_score E.compute_sequence_score
  | "exp" -> format_intervals [ apply_to_fraction E.enclose_exp_minus ]
  | "exp-guarded" ->
      let (low, high), scale = apply_to_fraction E.enclose_with_guard_bits in
      format_integers [ low; high; scale ]
  | token -> failwith ("unknown request: " ^ token)

let rec answer_requests () =
  match read_token () with
  | "" -> ()
  | request ->
      print_endline (answer_request request);
      answer_requests ()

let () =
  try answer_requests ()
  with Failure message | Invalid_argument message ->
    prerr_endline ("dpcondorcet-checker: " ^ message);
    exit 2
