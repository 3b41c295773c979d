# An invented student's program: correct, in its own layout.
from random import randrange

print("*** Dice, by Ada ***")
bet = int(input("Your bet? "))
dice = [randrange(6) + 1, randrange(6) + 1]
print(f"You rolled {dice[0]} and {dice[1]}, for a total of {sum(dice)}.")
print(f"You win {bet * 2}!" if sum(dice) > 6 else f"You lose {bet}.")
