"""What the demo's letters say."""

from typing import NamedTuple


class Letter(NamedTuple):
    subject: str
    body: tuple[str, ...]


def note(subject: str, *paragraphs: str) -> Letter:
    closing = "Please quote the heading of this letter in any reply. Our office is open from nine to five."
    return Letter(subject, ("Dear Ms Okafor,", *paragraphs, closing, "Yours sincerely,", "", "J. Lindqvist"))


def bill(subject: str, *items: tuple[str, float]) -> Letter:
    rows = (*items, ("Total due", sum(amount for _, amount in items)))
    terms = "Payment is due within 30 days. Please give the number above as your reference."
    return Letter(subject, (*(f"{item}\t£{amount:,.2f}" for item, amount in rows), "", terms))


CHARGES = bill("Account charges for February", ("Account fee", 18), ("Transfers abroad (6)", 54))
DEFAULT = note(
    "Notice of default on loan 77-4102",
    "The instalment of £4,250.00 that fell due on 1 February has not reached us. Unless it is paid within "
    "fourteen days, the whole balance of the loan becomes payable under clause 11 of the agreement.",
)
RATES = note("A change to your interest rate", "From 1 April your deposit account will earn 3.15% a year.")
METER = note("Your meter reading is due", "Please send us the reading of meter 40-1172 by 10 March.")
SHIPPING = bill("Invoice BQ-20418", ("Two pallets to Rotterdam", 640), ("Customs papers", 85), ("Fuel", 41.6))
STORAGE = bill("Invoice BQ-20466", ("Bonded storage, 12 days", 216), ("Delivery to Kelsby", 130))
LEASE = note(
    "Renewal of the lease of 27 Foundry Street",
    "The landlord has accepted a term of ten years, with a break after five. The rent stays as it is until "
    "the first review. We advise you to sign, and attach a summary of the changes.",
)
LEASE_CHANGES = note(
    "Summary of changes", "Clause 4 now allows subletting. Clause 9 caps the service charge."
)
TRADE_MARK = note(
    "Your trade mark application", "Nobody opposed the application, and the mark is registered."
)
HEARING = note(
    "Date of the hearing", "The court will hear the claim on 14 May at ten. Please keep the day free."
)
ASSAY = note(
    "Results for samples 114 to 126",
    "All thirteen coatings passed the salt spray test. Sample 121 showed slight pitting after 400 hours, "
    "and we suggest a second run with a thicker primer.",
)
TRIAL = note("Plan for the spring trial", "We can start on 7 April and would need forty sensors by then.")
ELECTRICITY = bill("Electricity bill 5530-0291", ("8,420 kWh at 24.1p", 2029.22), ("Standing charge", 33.6))
GAS = bill("Gas bill 5530-0307", ("11,900 kWh at 6.4p", 761.6), ("Standing charge", 27.9))
SURVEY = note(
    "Field survey of the tilt sensors", "After one winter on the ridge, 38 of 40 sensors still report."
)
SEMINAR = note("Invitation to speak", "We would be glad to hear about your sensors at our seminar in June.")
PAPER = bill("Invoice W-7731", ("Copier paper, 20 boxes", 438), ("Envelopes, 2,000", 64.5))
TONER = bill("Invoice W-7802", ("Toner, black (4)", 312), ("Archive boxes (50)", 97.5))
CATALOGUE = note(
    "Our spring catalogue", "Orders placed before the end of April are delivered free of charge."
)
NEIGHBOUR = note("Parking in Foundry Street", "Could your vans please leave the gate of number 31 clear?")
POLICY = note("Your liability policy", "We enclose the schedule of policy L-5520 for the coming year.")
CLAIM = note("Claim 88-213", "Our assessor will visit your workshop on 14 November.")
EXCESS = note("Changes to your cover", "From 1 May the excess under policy L-5520 rises to 750.")
CONTRACT = note("Your supply contract", "We have read the draft, and suggest the changes on the next page.")
CONTRACT_CHANGES = note(
    "Suggested changes", "Clause 4 should let you end the contract on three months' notice."
)
SICK_NOTE = note("Statement of fitness for work", "Your employee should stay at home until 16 March.")
WATER = bill("Heating bill 5530-0342", ("District heat, 2,100 kWh", 231), ("Standing charge", 19.5))
HAULAGE, PALLETS, WAREHOUSING = (
    Letter(f"{what} agreement", ("This agreement is made between the parties named below.", clause))
    for what, clause in [
        ("Haulage", "1. The carrier collects from the works on every weekday."),
        ("Pallet hire", "1. Pallets remain the property of the carrier."),
        ("Warehousing", "1. The carrier keeps the goods dry, insured and apart from others."),
    ]
)
APPLICATIONS = {
    name: note(f"Application for the post of {post}", f"I have worked as a {post} for {years} years.")
    for name, post, years in [
        ("Imre Szalai", "toolmaker", "six"),
        ("Hana Whitlock", "buyer", "three"),
        ("Tomos Pryce", "welder", "eleven"),
        ("Leila Marchetti", "test engineer", "four"),
    ]
}
LOAN = note(
    "Your personal loan", "The fixed rate on your loan ends in May. Please call me when it suits you."
)
