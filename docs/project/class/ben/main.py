s = int(input("Enter the side: "))
print(s * s, "is the area")
