# An invented student's program: correct, in her own words and order, with a pause at the end.
from random import randrange

print("*** Dice, by Ada ***")
stake = int(input("How much will you risk? "))
dice = [randrange(6) + 1, randrange(6) + 1]
print(f"That makes {sum(dice)}: a {dice[0]} and a {dice[1]}.")
print(f"Jackpot! ${stake * 2} is yours." if sum(dice) > 6 else "Bad luck, the stake is gone.")
input("(press Enter)")
